"""DQN's settings. With α = 0.003 and ε = 1 at the start, their defaults balance the pole within 50,000 steps."""

from types import MappingProxyType

from engine.core.setting import Setting
from engine.i18n import N_

SETTINGS = MappingProxyType(
    {
        "replay": Setting(
            kind=bool,
            label=N_("Replay"),
            help=N_("Learn from a batch of remembered steps, drawn at random, and not from the newest step alone."),
            default=True,
        ),
        "target_net": Setting(
            kind=bool,
            label=N_("Target net"),
            help=N_("Take the targets from a copy of the network that is renewed only now and then."),
            default=True,
        ),
        "double": Setting(
            kind=bool,
            label=N_("Double DQN"),
            help=N_("The network picks the best next action, and the target net says what it is worth."),
            default=False,
        ),
        "hidden_units": Setting(
            kind=int,
            label=N_("Hidden units"),
            help=N_("The size of each of the network's two hidden layers."),
            default=32,
            low=1,
            high=256,
            restarts=True,
            study_values=(4, 8, 16, 32, 64),
        ),
        "batch_size": Setting(
            kind=int,
            label=N_("Batch size"),
            help=N_("How many remembered steps each update learns from."),
            default=32,
            low=1,
            high=256,
            study_values=(1, 4, 16, 32, 64),
        ),
        "replay_size": Setting(
            kind=int,
            label=N_("Replay size"),
            help=N_("How many of the latest steps are remembered."),
            default=50_000,
            low=1,
            high=200_000,
            study_values=(100, 1000, 10_000, 50_000),
        ),
        "target_every": Setting(
            kind=int,
            label=N_("Copy every"),
            help=N_("The target net becomes a copy of the network once in this many steps."),
            default=250,
            low=1,
            high=1e6,
            study_values=(1, 10, 50, 250, 1000),
        ),
        "learning_starts": Setting(
            kind=int,
            label=N_("First update"),
            help=N_("The step of the first update. Until then the steps are only remembered."),
            default=1000,
            low=1,
            high=1e6,
        ),
        "alpha_steps": Setting(
            kind=int,
            label=N_("α falls over"),
            help=N_("α falls in a line toward 0 over this many steps, and stops at a thirtieth. With 0 it stays."),
            default=50_000,
            high=1e9,
        ),
        "epsilon_step": Setting(
            kind=float,
            label=N_("ε falls by"),
            help=N_("How much ε falls at each step."),
            default=0.0001,
        ),
        "epsilon_min": Setting(
            kind=float,
            label=N_("Least ε"),
            help=N_("ε falls no further than this."),
            default=0.05,
        ),
    }
)
