"""A publication without the words of LeetCode's statement."""

from dataclasses import replace

from solver_dagster.days.publishing.publication import Publication
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import python_without_echoes


def without_echoes(publication: Publication) -> Publication:
    """The code is published exactly as it was verified, so its echoes went before the gates."""
    echoes, exam = Echoes(publication.problem), publication.exam_source
    return replace(
        publication,
        explanation=echoes.cut_from(publication.explanation),
        exam_source=exam and python_without_echoes(exam, echoes),
        assessment=echoes.cut_from_json(publication.assessment),
        evidence=echoes.cut_from_json(publication.evidence),
    )
