"""Text classification. `TextFeatures`, for scikit-learn, is in the module `transformer`."""

from .columns import get_columns, set_columns
from .component import TextCategorizer
from .settings import FeatureSettings, TextcatSettings

__all__ = ["FeatureSettings", "TextCategorizer", "TextcatSettings", "get_columns", "set_columns"]
