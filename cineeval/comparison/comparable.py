"""Refusing runs whose scores were not made in the same way."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from math import isclose

from cineeval.batch.results import Batch, ItemResult, Run
from cineeval.errors import InputError
from cineeval.rubric.loader import load_rubric

_Pairs = Sequence[tuple[ItemResult, ItemResult]]

# The other fields of `Method`, as a user knows them. A field that is not here goes by its own name.
_NAMES = {
    "engine_version": "the measuring engine's version",
    "rules_version": "the scoring rules' version",
    "reader_version": "the brief reader's version",
    "gate": "the gate (--no-gate)",
    "no_gate": "the scoring of failed files (--no-gate)",
    "judge_model": "the judge model (--model)",
    "audio_model": "the audio model (--audio-model)",
    "prompt_version": "the judge's prompt version",
    "prompt_lang": "the prompts' language (--lang)",
    "max_frames": "the frame sampling (--max-frames)",
    "frame_size": "the frame size (--frame-size)",
    "repeats": "the repeats (--repeats)",
    "grouped": "the grouping of questions (--grouped)",
    "extra_body_digest": "the requests' extra fields (--extra-body)",
}
_OF_MEASURING = ("engine_version", "rules_version", "reader_version", "gate", "no_gate")
# A few videos may be long enough to meet a server's limit on one side only. Their own warnings say so.
_MOST_THINNED_UNALIKE = 0.25


def require_comparable(batches: Sequence[Batch]) -> None:
    sees_photos = _sees_photos(batches[0].run)
    for baseline, candidate in combinations(batches, 2):
        differences = list(_method_differences(baseline.run, candidate.run))
        if baseline.run.method.rubric_hash == candidate.run.method.rubric_hash:
            differences += _weight_differences(baseline, candidate)
        if not differences:
            pairs = _evaluated_pairs(baseline, candidate)
            differences = [*_picture_differences(pairs, sees_photos), *_frame_differences(pairs)]
        if differences:
            raise InputError(
                f"{baseline.folder} and {candidate.folder}: cannot be compared, since they differ in "
                f"{'; '.join(differences)}. Run one of them again with the other's settings"
            )


def _sees_photos(run: Run) -> bool:
    """Whether a product's photos change its scores. Where the rubric is gone, they may have."""
    if not run.method.judge_model:
        return False
    with suppress(InputError):
        return any(
            each.references for each in load_rubric(run.rubric_source or run.rubric).dimensions.values()
        )
    return True


def _evaluated_pairs(baseline: Batch, candidate: Batch) -> _Pairs:
    before = {row.id: row for row in baseline.results if not row.failed}
    return [(before[row.id], row) for row in candidate.results if row.id in before and not row.failed]


def _frame_differences(pairs: _Pairs) -> Iterator[str]:
    """A judge that is shown fewer frames misses more faults."""
    taken = [(one.frames_taken, other.frames_taken) for one, other in pairs if _both_judged(one, other)]
    unalike = [pair for pair in taken if pair[0] != pair[1]]
    if len(unalike) > _MOST_THINNED_UNALIKE * len(taken):
        one, other = ("all" if count is None else count for count in unalike[0])
        yield (
            f"the pictures that the judge's server took in a call, for {len(unalike):,} of {len(taken):,} "
            f"videos: {one} against {other} (lift its limit and use --fresh, or lower --max-frames for both)"
        )


def _both_judged(one: ItemResult, other: ItemResult) -> bool:
    return one.status == other.status == "complete"


def _picture_differences(pairs: _Pairs, sees_photos: bool) -> Iterator[str]:
    """A video is held to more when there is a picture to hold it against."""
    names = {"first_frame": "the first frame (--first-frame)"}
    names |= {"references": "the product's photos (--reference)"} if sees_photos else {}
    for field, name in names.items():
        for pair in pairs:
            one, other = ("given" if getattr(row, field) else "none" for row in pair)
            if one != other:
                yield f"{name} of {pair[0].id!r}: {one} against {other}"
                break


def _method_differences(baseline: Run, candidate: Run) -> Iterator[str]:
    one, other = dict(baseline.method), dict(candidate.method)
    hashes = one.pop("rubric_hash"), other.pop("rubric_hash")
    if baseline.rubric != candidate.rubric:
        yield f"the rubric (--rubric): {baseline.rubric} against {candidate.rubric}"
    elif hashes[0] != hashes[1]:
        yield f"the text of the {baseline.rubric} rubric: hash {hashes[0][:12]} against {hashes[1][:12]}"
    # One judge may have moved to another address, so that is a warning.
    del one["judge_digest"]
    if one["gate"] != other["gate"]:  # one line says it
        other["no_gate"] = one["no_gate"]
    # Where only one run has a judge, all the judge's settings differ, and one line says it.
    judged_alike = bool(baseline.method.judge_model) == bool(candidate.method.judge_model)
    fields = list(one) if judged_alike else [*_OF_MEASURING, "judge_model"]
    if judged_alike and baseline.metric != candidate.metric:
        yield f"the score: {baseline.metric} against {candidate.metric}"
    for field in fields:
        if one[field] != other[field]:
            yield f"{_NAMES.get(field, field)}: {_shown(one[field])} against {_shown(other[field])}"


def _weight_differences(baseline: Batch, candidate: Batch) -> list[str]:
    """Weights go by category, so an id that has changed its category may have changed them too."""
    categories = {result.id: result.category or "" for result in baseline.results if not result.failed}
    examples = {
        (categories[result.id], result.category or ""): result.id
        for result in reversed(candidate.results)
        if result.id in categories and not result.failed
    }
    for (before, after), item in examples.items():
        one, other = baseline.run.weights.get(before, {}), candidate.run.weights.get(after, {})
        if not _in_proportion(one, other):
            cause = "--weights, --custom-weights"
            if before != after:
                cause = f"{item!r} has the category {before or 'none'} against {after or 'none'}"
            return [f"the weights ({cause}): {_listed(one, other)} against {_listed(other, one)}"]
    return []


def _in_proportion(one: Mapping[str, float], other: Mapping[str, float]) -> bool:
    totals = sum(one.values()), sum(other.values())
    return one.keys() == other.keys() and all(isclose(one[k] * totals[1], other[k] * totals[0]) for k in one)


def _listed(weights: Mapping[str, float], others: Mapping[str, float]) -> str:
    return ", ".join(f"{key} {value:g}" for key, value in weights.items() if value != others.get(key))


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value is None else str(value)
