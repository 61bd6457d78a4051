"""Seeded pieces of work, run in order here, in processes of our own, or on any `concurrent.futures` executor."""

from .processes import heartbeat
from .shards import Runner, Stalled, Supervised, choose_seed, generator, runner

__all__ = ["Runner", "Stalled", "Supervised", "choose_seed", "generator", "heartbeat", "runner"]
