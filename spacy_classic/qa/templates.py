"""The ranker's feature templates, each of up to three atoms.

An atom is the question's, or a word's: with -1 or +1 that of its neighbour. In a span's templates
it may also be the span's own, or with @ that of its first word, its last, or its head (`top`).
"""


def _templates(text: str) -> list[tuple[str, ...]]:
    return [tuple(template.split()) for template in text.split(",")]


_EDGE = """tag tag{0}, tag tag{1} tag{0}, lower{0}, lower{0} frame, lower{0} type, lower{0} tag,
    lower{0} last_word, lower{0} word_before, lower asks, lower, tag frame, tag type,
    shape shape{0} type, in_entity ent_type type, in_entity ent_type{0}, dep dep{0} head_side,
    role role{0}, role{0} frame, role{0} role{0}{0} frame, role{0} tag{0} type, role tag,
    role{0} role{0}{0} pos{0}, cluster type, cluster{0} type, cluster type_cluster,
    tag{0} tag{0}{0} tag, {2} rank, {2} frame, gap_{2} role_{2} frame, gap_{2} role_{2} pos{0},
    all_{2} frame, pair_{2} frame, pair_{2} role{0}, {3} pos dep, lower{0} role{0}{0},
    shape type_word, lower{0} type_word, fit{0}, fit pos"""
FIRST = _templates(
    _EDGE.format("-1", "+1", "left", "opens").replace("-1-1", "-2")
    + """, cover, exact cover, paired cover, lead, rank lead, cover_before cover, new_before lead,
    place frame, sentence rank, all_left all_right frame"""
)
LAST = _templates(_EDGE.format("+1", "-1", "right", "closes").replace("+1+1", "+2"))
INSIDE = _templates(
    """role pos, role frame, pos type, pos frame, rarity role, dep type, likeness role, fit,
    cluster type_cluster, ent_type type_word, fine_cluster type"""
)
SPAN = _templates(
    """length frame, length type kind, length type_word, kind type_word, kind type_cluster,
    kind frame, kind_fit entity, kind_fit rank@first, entity type, left_edge right_edge pos@top,
    left_edge right_edge frame, loose top_place pos@top, signs lists length, open_marks, lists frame
    plural, tag@first tag@last type, asked length, asked_share entity, left@first right@last,
    dep@top frame head_role@top, dep@top head_role@top grand_role@top, dep@top head_dep@top frame,
    tree@top rank@first, tree@top kind_fit, beside@top dep@top, below@top asked,
    fit@top kind, has_type_word@top dep@top, fine_cluster@top type_word, lower@top type_word,
    role@top frame, closest kind_fit, rivals kind_fit, lower-1@first lower+1@last,
    gap_left@first gap_right@last, tag@top plural frame"""
)
NOTHING = _templates(
    """best_cover, found, missing n_keywords, best_paired best_cover, found n_keywords, asks,
    best_fit best_cover, missing best_cover"""
)
# The reader that takes the nearest entity of the right type has only these.
NEAREST = _templates("kind_fit, nearness, cover@first, asked_share")
