"""Trains the acoustic network on alignments, in one process for each core, resuming from the last checkpoint."""

import logging
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, multiprocessing
from tqdm import tqdm

from myna.native import Int8s, Int16s
from myna_tools.acoustic_network import FRAMES_PER_STEP, HIDDEN_WIDTH, WIDTH, AcousticNetwork
from myna_tools.alignment import load_alignments
from myna_tools.batches import Episodes, draw_batch
from myna_tools.optimiser import Optimiser
from myna_tools.workspace import Workspace, replacing

log = logging.getLogger(__name__)

BATCH_FRAMES = 18_000  # shared among the processes
MOST_PROCESSES = 4  # batch normalisation needs enough episodes in each
WARM_UP_STEPS = 60
DECAYING_SHARE = 0.6  # of the steps, at the end
CHECKPOINT_STEPS = 200
VALIDATION_BATCHES = 4
CHECKPOINT = "checkpoint.pt"


def _loss(network: AcousticNetwork, features: Int8s, units: Int16s) -> Tensor:
    """Cross-entropy, and a pull that keeps the logits near log probabilities, which lets int8 spend its range well."""
    logits, targets = network(torch.from_numpy(features)), torch.from_numpy(units).long()
    log_probabilities = logits.log_softmax(dim=1)
    log_sums = logits[:, 0] - log_probabilities[:, 0]
    cross_entropy = torch.nn.functional.nll_loss(log_probabilities, targets, ignore_index=-1)
    loss: Tensor = cross_entropy + 0.003 * log_sums.square().mean()
    return loss


def _validate(network: AcousticNetwork, batches: Iterable[tuple[Int8s, Int16s]]) -> float:
    network.eval()
    with torch.no_grad():
        loss = float(np.mean([_loss(network, *batch).item() for batch in batches]))
    network.train()
    return loss


def load_network(work: Workspace) -> AcousticNetwork:
    """The last checkpoint's network, ready to run."""
    network = AcousticNetwork(int(work.load("tying.npz")["units"].max()) + 1)
    network.load_state_dict(torch.load(work.folder / CHECKPOINT)["network"])
    return network.eval()


def _train_process(rank: int, processes: int, meeting: str, folder: Path, labels: str, stop: int, steps: int) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    distributed.init_process_group("gloo", init_method=meeting, rank=rank, world_size=processes)
    torch.set_num_threads(max(1, len(os.sched_getaffinity(0)) // processes))
    torch.set_flush_denormal(True)
    torch.manual_seed(0)

    work = Workspace(folder)
    alignments, prior_q8 = load_alignments(work, labels), work.index["prior_q8"]
    episodes, unseen = Episodes(work, alignments, held_out=False), Episodes(work, alignments, held_out=True)
    frames = BATCH_FRAMES // processes // FRAMES_PER_STEP * FRAMES_PER_STEP
    validation = [draw_batch(unseen, prior_q8, frames, np.random.default_rng(n)) for n in range(VALIDATION_BATCHES)]
    network = AcousticNetwork(int(episodes.tying.max()) + 1)
    optimiser = Optimiser(network, (WIDTH, HIDDEN_WIDTH))
    done = 0
    if work.has(CHECKPOINT):
        saved = torch.load(folder / CHECKPOINT)
        network.load_state_dict(saved["network"])
        done = saved["step"]
        if done:
            optimiser.load_state_dict(saved["optimiser"])

    losses = []
    for step in tqdm(range(done + 1, stop + 1), "training", steps, initial=done, disable=rank > 0 or None):
        loss = _loss(network, *draw_batch(episodes, prior_q8, frames, np.random.default_rng([step, rank])))
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step(min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (DECAYING_SHARE * steps)))
        losses.append(loss.item())
        if rank == 0 and (step % CHECKPOINT_STEPS == 0 or step == stop):
            with replacing(folder / CHECKPOINT) as partial:
                torch.save(
                    {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, partial
                )
            recent, held_out = np.mean(losses[-CHECKPOINT_STEPS:]), _validate(network, validation)
            log.info("step %d/%d: loss %.3f, on held-out speakers %.3f", step, steps, recent, held_out)
    distributed.destroy_process_group()


def train(work: Workspace, labels: str, stop: int, steps: int) -> None:
    """Goes on up to step `stop` of a schedule of `steps`, with the alignments saved under the name `labels`."""
    if work.has(CHECKPOINT) and torch.load(work.folder / CHECKPOINT)["step"] >= stop:
        return
    processes = min(MOST_PROCESSES, len(os.sched_getaffinity(0)))
    # Otherwise glibc hands each step's large tensors back to the kernel, and faults them in again on the next.
    os.environ.update(MALLOC_MMAP_THRESHOLD_=str(1 << 30), MALLOC_TRIM_THRESHOLD_=str(1 << 31))
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (processes, f"file://{scratch}/meeting", work.folder, labels, stop, steps)
        multiprocessing.spawn(_train_process, arguments, processes)  # type: ignore[attr-defined,no-untyped-call]
