"""Run benchmarks and print their tables. The Makefile names the parts and the data."""

from pathlib import Path

import click

from scripts import bench_camvid, bench_clips, bench_optimiser, bench_speed, bench_tubes
from scripts.measuring import Places

PARTS = {
    "training": bench_camvid.training,
    "camvid": bench_camvid.own_classifier,
    "network": bench_camvid.network,
    "ablation": bench_camvid.ablation,
    "clips": bench_clips.three_labelled_frames,
    "optimiser": bench_optimiser.beside_expansion,
    "speed": bench_speed.every_command,
    "start": bench_speed.start_up,
    "length": bench_speed.long_videos,
    "tubes": bench_tubes.quality,
    "weizmann": bench_tubes.weizmann,
    "tube-speed": bench_speed.tubes_alone,
}


@click.command(params=[click.Option([f"--{name}"], default="") for name in Places._fields])
@click.argument("parts", type=click.Choice(PARTS), nargs=-1, required=True)
def main(parts, **folders):
    places = Places(**{name: Path(given) if given else None for name, given in folders.items()})
    places.work.mkdir(parents=True, exist_ok=True)
    for part in parts:
        PARTS[part](places)


if __name__ == "__main__":
    main()
