"""The heat exercise's peers, and the runs that are timed as whole processes."""

from exercise import Command, Exercise, Peer, Study
from heat import any_steps

# Each gets a process of its own, so that they compile side by side.
TORCH_FORMULATIONS = ("slices", "autotuned", "two-steps", "four-steps", "padded")

# The expected values have eight digits or more.
ROUNDING = 1e-7

EXERCISE = Exercise(
    name="heat",
    unit="Gcell/s",
    peers=(
        Peer("Our C++, textbook", "gpu", "f32", "heat.native_peer", ("textbook.cu",)),
        Peer("Our C++, float4 strips", "gpu", "f32", "heat.native_peer", ("rolling.cu",)),
        Peer("Our C++, temporal blocking", "gpu", "f32", "heat.native_peer", ("blocked.cu",)),
        *(
            Peer("torch.compile", "frameworks", "f32", "heat.torch_peer", (formulation,))
            for formulation in TORCH_FORMULATIONS
        ),
        Peer("JAX", "frameworks", "f32", "heat.jax_peer"),
        Peer("Our C, textbook with OpenMP", "cpu", "f32", "heat.native_peer", ("openmp.c",)),
    ),
    commands=(
        Command("init_100_100", ("-n100000", "-d0.01"), (1.916882658e16, 1.118676791e16), ROUNDING),
        Command("init_100000_100", ("-n200", "-d0.6"), (4.355543449e10, 7.595493428e10), ROUNDING),
        Command("init_10000_10000", ("-n1000", "-d0.02"), (509.73856, 1014.0598), ROUNDING),
    ),
    studies=(Study("steps", any_steps.measure),),
)
