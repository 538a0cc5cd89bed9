"""Train the tests' small network on the demo clip, and export it. Needs `torch` and `onnx`."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from vidseg_cli.jobs import street
from vidseg_cli.media.settings import NetworkSettings

FOLDER = Path(__file__).parent.parent / "tests" / "networks"

if __name__ == "__main__":
    torch.manual_seed(0)
    frames, masks = (
        np.array(each)[:12, ::2, ::2] for each in zip(*street.street_clip(), strict=True)
    )
    settings = NetworkSettings()
    pictures = (
        torch.tensor((frames / 255 - settings.mean) / settings.std).float().permute(0, 3, 1, 2)
    )
    layers = [nn.Conv2d(3, 12, 3, 2, 1), nn.ReLU(), nn.Conv2d(12, 12, 3, 2, 1), nn.ReLU()]
    network = nn.Sequential(*layers, nn.Conv2d(12, len(street.CLASSES), 3, 1, 1))
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(300):
        optimiser.zero_grad()
        nn.functional.cross_entropy(
            network(pictures), torch.tensor(masks[:, 1::4, 1::4]).long()
        ).backward()
        optimiser.step()
    FOLDER.mkdir(exist_ok=True)
    np.savez(FOLDER / "weights.npz", **network.state_dict())
    for name, axes in (("fixed", None), ("dynamic", {"image": [0, 2, 3], "scores": [0, 2, 3]})):
        names = {"input_names": ["image"], "output_names": ["scores"], "dynamic_axes": axes}
        torch.onnx.export(network, pictures[:1], FOLDER / f"{name}.onnx", dynamo=False, **names)
