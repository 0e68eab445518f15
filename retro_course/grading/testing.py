"""Run one test cell. It has passed only if its last line is reached."""

import ast
import traceback
from numbers import Real
from typing import Any

import numpy as np

from autograder import diagnose
from autograder.report import CheckFailed
from retro_course.grading import limits
from retro_course.grading.task import Ran
from retro_gamer._support.errors import describe

TEST = "<test>"


def run_test(source: str, namespace: dict[str, Any]) -> Ran:
    try:
        value = _value_of(source, namespace)
    except CheckFailed as failure:
        report = failure.report
        mistake = report.mistake or ""
        return Ran(error=str(report), exercise=report.exercise, mistake=mistake, says=report.summary, hint=report.hint)
    except (Exception, SystemExit) as error:
        return _failed(error)
    if isinstance(value, bool | np.bool_):
        return Ran(passed=True) if value else Ran(error="The test's last line is False.", line=len(source.splitlines()))
    return Ran(passed=True, credit=float(value) if isinstance(value, Real) else None)


def _value_of(source: str, namespace: dict[str, Any]) -> Any:
    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, TEST, "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), TEST, "eval"), namespace)
    return None


def _failed(error: BaseException) -> Ran:
    frames = list(traceback.walk_tb(error.__traceback__))
    lines = [line for frame, line in frames if frame.f_code.co_filename == TEST]
    text = describe(error)[: limits.ERROR_KEPT].partition("\n  in <module>")[0]
    ran = Ran(error=text, line=lines[0] if lines else 0)
    is_students = hasattr(error, "place")  # it was raised in the worker
    is_in_a_check = any(frame.f_code is diagnose.__code__ for frame, _ in frames)
    if not is_students and (is_in_a_check or isinstance(error, MemoryError)):
        ran.unjudged = f"the check itself failed, with {text.splitlines()[0]:.200}"
    if not is_students and isinstance(error, NameError):
        ran.missing_name = error.name or ""
    return ran
