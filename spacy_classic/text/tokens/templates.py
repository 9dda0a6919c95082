"""The default features of token boundaries. Each labels unit 0, and whitespace is a unit too.

lower           the unit in lower case, with 0 for a digit
shape           the classes of its first and last characters, and its length
class, first    the class of its first character, such as a capital or a Han numeral; that character
starts, ends    the lengths of the known words that start at it, and of those that end at it
longest_start, longest_end, inside
                the length and the frequency of the longest that starts at it, ends at it, or has
                it after its first unit; or that this is an abbreviation
"""

TEMPLATES = (
    # The units themselves
    "lower[-2]",
    "lower[-1]",
    "lower[0]",
    "lower[1]",
    "lower[2]",
    "lower[-2] lower[-1]",
    "lower[-1] lower[0]",
    "lower[0] lower[1]",
    "lower[1] lower[2]",
    "lower[-1] lower[1]",
    "lower[-2] lower[-1] lower[0]",
    "lower[-1] lower[0] lower[1]",
    "lower[0] lower[1] lower[2]",
    # Their shapes
    "shape[0]",
    "class[-1] class[0] class[1]",
    "shape[-1] lower[0] shape[1]",
    "shape[-1] first[0] class[1] class[2]",
    "first[-2] shape[-1] first[0] class[1]",
    "first[-1] shape[0] first[1]",
    "shape[-3] first[-2] shape[-1] first[0]",
    "first[0] shape[1] first[2] shape[3]",
    "shape[-1] lower[-1] first[0] class[1] class[2]",
    # The lexicon
    "starts[0]",
    "ends[0]",
    "starts[1]",
    "ends[-1]",
    "longest_start[0] inside[0]",
    "longest_end[0] inside[1]",
    "longest_end[-1] longest_start[0] inside[0]",
    "longest_end[0] longest_start[1] inside[1]",
    "lower[0] inside[0]",
    "lower[0] inside[1]",
    "first[0] longest_end[0] class[1] class[2]",
)
