"""Asking a judge what a brief asks for, since rules will always miss wordings."""

from cineeval.brief.judged import CHOICES
from cineeval.brief.model import Brief
from cineeval.phrases import Lang, phrase
from cineeval.questions.excerpts import fence
from cineeval.questions.question import Question


def reading_question(brief: Brief, lang: Lang) -> Question | None:
    """It holds only the brief's text, so one call serves every video made from it. None if a user read it."""
    if brief.corrected or not brief.text.strip():
        return None
    choices = {field: " | ".join(values) for field, values in CHOICES.items()}
    paragraphs = [
        phrase("prompts.reading.task", lang),
        fence(brief.text.strip()),
        phrase("prompts.reading.fields", lang, **choices),
        phrase("prompts.reading.reply", lang),
    ]
    return Question(phrase("prompts.reading.system", lang), "\n\n".join(paragraphs), kind="reading")
