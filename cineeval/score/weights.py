"""The weights of the overall score: the rubric's, then a category's, a preset's and the user's own."""

import json
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from pydantic import TypeAdapter, ValidationError

from cineeval.errors import InputError
from cineeval.rubric.schema import Dimension, Group, Rubric, Weight, fold

_WEIGHT = TypeAdapter[Decimal](Weight)
_FINEST = Decimal("1e-20")  # 1e-999999999 is in range too, and would take minutes to make exact


@dataclass(frozen=True)
class Weighting:
    weights: dict[str, Fraction]  # of each role, or each dimension where the rubric has no roles
    category: str | None = None  # the rubric's id for it, or the user's own name


def choose_weights(
    rubric: Rubric,
    preset: str | None = None,
    category: str | None = None,
    custom: Mapping[str, object] | str | None = None,
) -> Weighting:
    """`custom` is a mapping or its JSON. Each later source replaces only the weights that it names."""
    weights = dict.fromkeys(rubric.weighted_ids, Decimal(1)) | rubric.weights
    own = _read_custom(rubric, custom) if custom else {}
    category = (category or "").strip() or None
    if category and (known := rubric.find_category(category)):
        category = known
        weights |= rubric.categories[known].weights
        _check_unit(own, weights)
    elif category and not own:
        raise InputError(
            f"--category {category}: is not in the {rubric.id} rubric, which has "
            f"{', '.join(rubric.categories) or 'no categories'}; or give its weights with --custom-weights"
        )
    elif rubric.categories and not (preset or rubric.weights) and len(own) < len(weights):
        raise InputError(
            f"the {rubric.id} rubric needs --category ({', '.join(rubric.categories)}), "
            f"or --custom-weights for all of {', '.join(weights)}"
        )
    if preset:
        presets = {fold(name): table for name, table in rubric.presets.items()}
        if fold(preset) not in presets:
            choices = ", ".join(rubric.presets) or "no presets"
            raise InputError(f"--weights {preset}: is not in the {rubric.id} rubric, which has {choices}")
        weights |= presets[fold(preset)]
    weights |= own
    if not any(weights.values()):
        raise InputError("--custom-weights: cannot all be zero")
    return Weighting({name: Fraction(weight) for name, weight in weights.items()}, category)


def _check_unit(own: Mapping[str, Decimal], weights: Mapping[str, Decimal]) -> None:
    """Refuse 0.5 among percentages, or 50 among shares: it would vanish, or erase the rest."""
    kept = [weight for name, weight in weights.items() if weight and name not in own]
    for name, weight in own.items():
        if weight and kept and not min(kept) / 10 < weight < max(kept) * 10:
            shown = ", ".join(f"{key} {value}" for key, value in weights.items())
            raise InputError(
                f"--custom-weights: {name}: {float(weight):g} is on another scale than the category's "
                f"({shown}); use that scale, or give them all"
            )


def _read_custom(rubric: Rubric, custom: Mapping[str, object] | str) -> dict[str, Decimal]:
    example = f'such as {{"{rubric.weighted_ids[0]}": 2}}'
    if isinstance(custom, str):
        typed = unicodedata.normalize("NFKC", custom).replace("“", '"').replace("”", '"')
        try:
            custom = json.loads(typed, parse_float=Decimal)
        except (ValueError, RecursionError) as error:
            raise InputError(f"--custom-weights: is not JSON {example} ({error})") from error
    if not isinstance(custom, Mapping):
        raise InputError(f"--custom-weights: must be an object {example}")
    ids = ids_by_name(rubric.roles or rubric.dimensions)
    weights = {}
    for name, weight in custom.items():
        if fold(name) not in ids:
            raise InputError(f"--custom-weights: {name}: is not one of {', '.join(rubric.weighted_ids)}")
        try:
            weights[ids[fold(name)]] = _WEIGHT.validate_python(weight).quantize(_FINEST)
        except ValidationError as error:
            raise InputError.from_validation(f"--custom-weights: {name}", error) from error
    return weights


def ids_by_name(parts: Mapping[str, Group | Dimension]) -> dict[str, str]:
    """Ids by whatever a user may call them, folded: the id, the name in either language, or an alias."""
    names = {key: (part.name.en, part.name.zh, *part.aliases) for key, part in parts.items()}
    return {fold(name): key for key in parts for name in names[key]} | {fold(key): key for key in parts}
