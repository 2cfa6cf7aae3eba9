"""The headings under which the algorithms are listed, in the order of a course."""

from engine.i18n import N_

TEMPORAL_DIFFERENCE = N_("Temporal difference")
MONTE_CARLO = N_("Monte Carlo")
MULTI_STEP = N_("n steps and traces")
MODEL_BASED = N_("Learning a model")
POLICY_GRADIENT = N_("Policy gradients")
NEURAL_NETWORKS = N_("Neural networks")
DYNAMIC_PROGRAMMING = N_("Dynamic programming")

# Any others follow these.
FAMILIES = (
    TEMPORAL_DIFFERENCE,
    MONTE_CARLO,
    MULTI_STEP,
    MODEL_BASED,
    POLICY_GRADIENT,
    NEURAL_NETWORKS,
    DYNAMIC_PROGRAMMING,
)
