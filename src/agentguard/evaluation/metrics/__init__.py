"""From labels and predictions to figures, as docs/reference/evaluation.md defines them.

trials = join(manifest, labels, predictions, audits)
compute(trials).as_file()                       # metrics.json
report.markdown(trials, record, profile)        # report.md
"""

from agentguard.evaluation.metrics.result import Figure, Metrics
from agentguard.evaluation.metrics.scoring import compute
from agentguard.evaluation.metrics.trials import Trial, join

__all__ = ["Figure", "Metrics", "Trial", "compute", "join"]
