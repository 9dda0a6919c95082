"""English abbreviations that are too rare to be found in most texts. They are model-labelled."""

_TITLES = """Adj Adm Ald Amb Asst Atty Bp Br Brig Capt Cdr Cdre Cllr Cmdr Col Comdr Commr Const Cpl
Dep Det Dir Dr Drs Ens Flt Fr Gen Gov Govs Hon Insp Lieut Lt Maj Messrs Mgr Mlle Mme Mmes Mr Mrs Ms
Msgr Mt Mx Ofc Pfc Pres Prof Profs Pte Pvt Rep Reps Rev Revd Rt Sen Sens Sgt Spc Sqn Sra Srta Ssgt
Supt Treas Ven"""
_OTHERS = """abbr abbrev acct addl adj adv al approx appt apt assn assoc attn ave avg bldg blvd cf
chap cont contd corp ctr dept diam dist doz encl eq eqn eqs esp est etc excl ext fig figs ft govt hr
hrs hwy ibid incl intl lb lbs max mfg mgmt min mins misc natl obj orig oz pct pkg pp prev pt qt qty
rd ref refs resp sec secs sq subj tbs tbsp tel temp tsp univ v viz vol vols vs wk wks wt yd yds
yr yrs"""

# By language. A title comes before a name, and so hardly ever ends a sentence.
TITLES = {"en": [f"{word}." for word in _TITLES.split()]}
ABBREVIATIONS = {"en": [*TITLES["en"], *(f"{word}." for word in _OTHERS.split())]}
