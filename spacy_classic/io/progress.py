"""Progress bars: on standard error, and only for work that takes a while."""

from functools import partial

from tqdm import tqdm

progress = partial(tqdm, delay=3, mininterval=1, leave=False)
