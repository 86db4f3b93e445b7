"""Records a training loop into gfnprof's library, where an open window draws it live.

>>> with gfnprof.Run("baseline", options={"batch_size": 32}, warmup=10) as run:
...     for batch in batches:
...         with run.iteration():
...             with run.phase("loss"):
...                 loss = compute_loss(batch)
...             run.log(loss=loss, transitions=len(batch))
"""

from gfnprof.run import Run
from gfnprof.version import VERSION

__version__ = VERSION
__all__ = ["Run"]
