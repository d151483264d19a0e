"""Each public file, read with the options of one command, holds the comparisons of its plain twin."""

import csv
import shlex
from collections import Counter

import click
import pytest
from oracles import SHARED_DATA, as_quadruple, needs_public_data

from lloc_opt import InputError, read, solve
from lloc_opt.cli.options import file_options

pytestmark = needs_public_data

PSYCHOPY = "--columns s2,s1,s3 --answer resp.keys --first-closer left --second-closer right"
LANL = "--columns Ls,Lt1,Lt2 --answer R --first-closer 1 --second-closer 0"
RAID = (
    "--columns distortion_level_11,distortion_level_12,distortion_level_21,distortion_level_22 "
    "--answer answer --first-closer 2 --second-closer 1"
)
CARS = "--columns triplet_object_1,triplet_object_2,triplet_object_3 --central chosen_center"
WORDS = "--columns ref,stim1,stim2,stim3,stim4,stim5,stim6,stim7,stim8 --ranked clicks"
JSPSYCH = "--columns stimulus,choices --chosen response --index-from 0"
SORTED_AS_TEXT = ("next_eggs300.csv", "cars_most_central.csv", "words_rank8.csv", "jspsych_icons.csv")
COMMANDS = {
    "mlds_triads.csv": "triplets/rmlds__kktriad",
    "mlds_quadruples.csv": "quadruples/rmlds__kk1",
    "mlds_six_observers.csv --by Obs": "quadruples/rmlds__Transparency_{}",
    f"psychopy_numerosity.csv {PSYCHOPY}": "triplets/numerosity__o1",
    "next_eggs30.csv --by alg_label": "triplets/eggs30__{}",
    "next_eggs300.csv --by origAlg.Label": "triplets/eggs300__{}",
    f"lanl_gray.csv {LANL}": "triplets/lanlgray__pooled",
    f"raid_image1.csv {RAID} --by transformation": "quadruples/raid__img1_{}",
    f"cars_most_central.csv {CARS}": "triplets/cars60__pooled",
    f"words_rank8.csv {WORDS}": "triplets/animals37__words",
    f"jspsych_icons.csv {JSPSYCH}": "triplets/icons32__one",
    "textures_circle_counts.mat --columns 1,3,2 --count 4 --out-of 5": "triplets/textures25__circle",
}


@click.command()
@click.option("--by")
@file_options
def read_groups(file, by):
    answers = file.read_answers()
    click.get_current_context().obj.update(answers.split_by(by) if by else {"": answers.instance})


def csv_rows(path):
    return list(csv.reader(path.read_text().splitlines()))[1:]


def comparisons(rows):
    return Counter((frozenset(row[:2]), frozenset(row[2:])) for row in map(as_quadruple, rows))


@pytest.mark.parametrize(
    ("command", "twin"), COMMANDS.items(), ids=[command.split()[0] for command in COMMANDS]
)
def test_the_file_equals_its_twin(command, twin):
    name, *options = shlex.split(command)
    groups = {}
    read_groups.main([str(SHARED_DATA / "as-saved" / name), *options], standalone_mode=False, obj=groups)
    assert len(groups) == len(list(SHARED_DATA.glob(twin.format("*") + ".csv")))
    labels = {label for instance in groups.values() for label in instance.labels}
    images = dict(csv_rows(SHARED_DATA / "as-saved" / "next_eggs30_targets.csv"))
    in_order = sorted(
        labels, key={"next_eggs30.csv": images.get, **dict.fromkeys(SORTED_AS_TEXT, str)}.get(name, float)
    )
    for group, instance in groups.items():
        twin_rows = csv_rows(SHARED_DATA / f"{twin.format(group)}.csv")
        first = min(int(label) for row in twin_rows for label in row)
        rank = {label: str(place) for place, label in enumerate(in_order, first)}
        counts = [1] * len(instance) if instance.counts is None else instance.counts.tolist()
        answers = Counter()
        for row, count in zip(instance.label_rows(), counts, strict=True):
            answers[tuple(map(rank.get, row))] += count
        assert comparisons(answers.elements()) == comparisons(twin_rows)


def test_the_python_mlds_wrapper_needs_no_options():
    result = solve(SHARED_DATA / "as-saved" / "mlds_python_triads.csv")
    assert (result.violated, result.total_weight, result.order, result.status) == (
        270,
        2475,
        "fixed",
        "optimal",
    )


@pytest.mark.parametrize(
    "command",
    [command for command in COMMANDS if "--columns" in command],
    ids=lambda command: command.split()[0],
)
def test_the_items_alone_are_refused(command):
    name, *options = shlex.split(command)
    path = SHARED_DATA / "as-saved" / name
    with pytest.raises(InputError, match="looks like the answer"):
        read(path, columns=options[1])
