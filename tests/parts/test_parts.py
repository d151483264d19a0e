"""Proofs in parts: they agree with whole ones, resume, notice damage, and join into one certificate."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from oracles import awkward_instance, z3_optimum

import lloc_opt
from lloc_opt.cli.main import main
from lloc_opt.parts import engine, folder
from lloc_opt.runtime.errors import OutputError

pytestmark = pytest.mark.usefixtures("small_parts")

STORED = Path(__file__).parent / "version_1"


def hard(ordered):
    instance, points = lloc_opt.generate(
        "flip", 14 if ordered else 8, noise=0.42 if ordered else 0.35, seed=2 + ordered
    )
    return instance, np.argsort(points).tolist() if ordered else "free"


def proved(data, order, tmp_path, **options):
    proof = tmp_path / "proof"
    result = lloc_opt.solve(data, order=order, parts=tmp_path / "parts", certificate=proof, **options)
    verdict = lloc_opt.verify(data, proof)
    assert (result.status, verdict.kind, verdict.value) == ("optimal", "optimum", result.violated), verdict
    return result


def parts_in(tmp_path):
    return sorted((tmp_path / "parts").glob("*.zip"))


def stop_after(count, monkeypatch):
    """The run ends, as at Ctrl-C, once this many parts have been started."""
    started, work_on = [], engine.work_on

    def counted(task, run):
        started.append(task.leaf.name)
        if len(started) == count:
            run.interrupt()
        return work_on(task, run)

    monkeypatch.setattr(engine, "work_on", counted)
    return started


@pytest.mark.parametrize("seed", range(24))
def test_parts_find_the_optimum_of_z3(seed, tmp_path):
    rows, weights = awkward_instance(seed, 7, 3 + (seed % 4 == 3), 60)
    order = sorted({item for row in rows for item in row}) if seed % 2 else None
    data = lloc_opt.Instance.from_rows(rows, weights)
    assert proved(data, order, tmp_path).violated == z3_optimum(rows, weights, order)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_stopped_proof_certifies_its_bound_and_resumes_where_it_was(ordered, tmp_path, monkeypatch):
    data, order = hard(ordered)
    optimum, bounds = lloc_opt.solve(data, order=order).violated, []
    for _ in range(2):
        with monkeypatch.context() as patch:
            stop_after(3, patch)
            early = lloc_opt.solve(
                data, order=order, parts=tmp_path / "parts", certificate=tmp_path / "proof"
            )
        assert early.stopped_by == "interrupt"
        assert lloc_opt.verify(data, tmp_path / "proof").value == early.lower_bound
        bounds.append(early.lower_bound)
    assert 0 < bounds[0] <= bounds[1] <= optimum
    kept, started = parts_in(tmp_path), stop_after(None, monkeypatch)
    assert proved(data, order, tmp_path).violated == optimum
    assert started
    assert not {path.stem.partition("-")[2] for path in kept} & set(started)
    started.clear()
    assert proved(data, order, tmp_path).violated == optimum
    assert not started


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("damage", ["a byte", "cut short", "swapped", "deleted"])
@pytest.mark.campaign
def test_a_damaged_part_is_noticed_and_done_again(ordered, damage, tmp_path):
    data, order = hard(ordered)
    optimum = proved(data, order, tmp_path).violated
    victim, other = random.Random(0).sample(parts_in(tmp_path), 2)
    text = bytearray(victim.read_bytes())
    text[text.index(b'"scale"', text.index(b"tree.jsonl")) + 9] ^= 1
    victim.write_bytes({"a byte": text, "cut short": text[:-30]}.get(damage, other.read_bytes()))
    if damage == "deleted":
        victim.unlink()
    result = proved(data, order, tmp_path)
    assert result.violated == optimum
    assert any(f"{victim.name} was damaged" in note for note in result.notes) == (damage != "deleted")


def test_an_order_that_is_set_apart_is_a_part_of_its_own(tmp_path):
    data = lloc_opt.generate("flip", 12, noise=0.25, seed=3)[0]
    assert proved(data, "free", tmp_path).violated == lloc_opt.solve(data).violated
    assert b'"apart"' in (tmp_path / "proof").read_bytes()


def test_a_damaged_warm_start_costs_only_time(tmp_path, monkeypatch):
    data, order = hard(False)
    with monkeypatch.context() as patch:
        stop_after(3, patch)
        lloc_opt.solve(data, parts=tmp_path / "parts")
    starts = list((tmp_path / "parts").glob("*.npz"))
    assert starts
    for path in starts:
        text = bytearray(path.read_bytes())
        text[len(text) // 2] ^= 1
        path.write_bytes(text)
    assert proved(data, order, tmp_path).violated == lloc_opt.solve(data).violated


def test_a_folder_for_anything_else_is_refused_and_left_alone(tmp_path):
    data, order = hard(True)
    proved(data, order, tmp_path)
    before = {path: path.read_bytes() for path in (tmp_path / "parts").iterdir()}
    heavier = data.reweighted([2] + [1] * (len(data) - 1))
    for other, its_order in (data.select(slice(1, None)), order), (heavier, order), (data, "free"):
        with pytest.raises(lloc_opt.InputError, match="other rows, weights or order"):
            lloc_opt.solve(other, order=its_order, parts=tmp_path / "parts")
    assert before == {path: path.read_bytes() for path in (tmp_path / "parts").iterdir()}
    with pytest.raises(lloc_opt.InputError, match="holds other files"):
        lloc_opt.solve(data, parts=tmp_path)
    with pytest.raises(lloc_opt.InputError, match="cannot use it as a folder"):
        lloc_opt.solve(data, parts=tmp_path / "proof")
    (tmp_path / "parts" / "about.json").write_text("{")
    with pytest.raises(lloc_opt.InputError, match="is damaged"):
        lloc_opt.solve(data, order=order, parts=tmp_path / "parts")


def test_unconnected_groups_and_rounded_weights_have_parts_of_their_own(tmp_path):
    rows = np.vstack([lloc_opt.generate("flip", 6, noise=0.3, seed=k)[0].rows + 6 * k for k in range(2)])
    data = lloc_opt.Instance.from_indices(range(12), rows, np.random.default_rng(0).lognormal(size=len(rows)))
    result = lloc_opt.solve(data, parts=tmp_path / "parts", certificate=tmp_path / "proof")
    assert (result.status, lloc_opt.verify(data, tmp_path / "proof").kind) == ("optimal", "optimum")
    assert float(result.violated) == pytest.approx(float(lloc_opt.solve(data).violated), rel=1e-9)
    assert len(list((tmp_path / "parts").glob("*-root.zip"))) == 2


def test_a_full_disk_does_not_cost_the_answer(tmp_path, monkeypatch):
    def fail(*_):
        raise OutputError("no space is left")

    monkeypatch.setattr(folder.PartFiles, "keep", fail)
    assert any("no space is left" in note for note in proved(*hard(False), tmp_path).notes)


def test_what_cannot_be_split_is_solved_whole_or_refused(tmp_path):
    data = lloc_opt.generate("gauss", 6, quadruples=True)[0]
    assert any("cannot be split" in note for note in proved(data, "free", tmp_path).notes)
    with pytest.raises(lloc_opt.InputError, match="needs engine auto or search"):
        lloc_opt.solve(data, engine="maxsat", parts=tmp_path / "other")


@pytest.mark.parametrize(("name", "order", "optimum"), [("free", "free", 27), ("ordered", "natural", 436)])
def test_folders_of_version_1_resume_for_ever(name, order, optimum, tmp_path):
    """Each holds an unfinished proof. Never regenerate them."""
    shutil.copytree(STORED / name, tmp_path / "parts")
    data, count = str(STORED / f"{name}.csv"), len(parts_in(tmp_path))
    options = ["--order", order, "--parts", str(tmp_path / "parts"), "--certificate", str(tmp_path / "proof")]
    answer = json.loads(CliRunner().invoke(main, ["solve", data, "--json", *options]).stdout)
    assert f"Finished parts taken from {tmp_path / 'parts'}: {count}." in answer["notes"]
    verdict = lloc_opt.verify(data, tmp_path / "proof")
    assert (answer["violated"], verdict.kind, verdict.value) == (optimum, "optimum", optimum)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_run_with_no_time_has_all_that_its_folder_holds(ordered, tmp_path):
    data, order = hard(ordered)
    assert proved(data, order, tmp_path).violated == proved(data, order, tmp_path, time_limit=0).violated


def test_a_margin_is_named_as_what_cannot_be_split(tmp_path):
    with pytest.raises(lloc_opt.InputError, match="--margin"):
        lloc_opt.solve([(0, 1, 2)], engine=lloc_opt.Milp(margin=0.1), parts=tmp_path)
