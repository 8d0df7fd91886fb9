"""One recipe applied to many photos, each failing alone. Nothing here imports torch."""

from inpaint.batch.jobs import Job
from inpaint.batch.recipe import Choice, Recipe
from inpaint.batch.run import Batch, Outcome

__all__ = ["Batch", "Choice", "Job", "Outcome", "Recipe"]
