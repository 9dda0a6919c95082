"""English nouns that name no aspect: vague ones, times, and the people who hold the opinions."""

VAGUE = frozenset(
    """thing stuff something anything everything nothing one lot bit kind sort type way part side
    end fact reason point case matter idea example course couple number amount rest bunch ton deal
    time day night week month year hour minute second moment morning evening afternoon today
    yesterday tomorrow tonight weekend while i me people person everyone everybody anyone someone
    somebody nobody guy friend wife husband son daughter kid child family mom dad mother father
    boyfriend girlfriend review opinion star thank problem issue complaint pro con""".split()  # noqa: SIM905
)
