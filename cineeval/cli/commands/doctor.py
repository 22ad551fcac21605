"""`cineeval doctor`."""

from dataclasses import asdict

import click

from cineeval.cli.judge_options import judge_options
from cineeval.cli.output import EXIT_INCOMPLETE, EXIT_SHORT, echo, json_option, print_json
from cineeval.judge.settings import JudgeSettings

FORMAT = 1


@click.command("doctor")
@judge_options
@json_option
def command(judge: JudgeSettings, as_json: bool) -> None:
    """Check the installation and, if one is named, the judge.

    It evaluates a tiny clip whose answers are known, which also compiles the kernels for later runs.
    A judge gets two small calls; with no --model, nothing touches the network.

    \b
    Examples:
      cineeval doctor
      cineeval doctor --model NAME --base-url URL
    """
    import asyncio

    from cineeval.checkup.machine import kernel_cache, self_test, versions
    from cineeval.workers.lanes import usable_cores

    installed, cores = versions(), usable_cores()
    if not as_json:
        echo(", ".join(f"{name} {number or 'not installed'}" for name, number in installed.items()))
        echo(f"Cores: {cores}\nReply cache: {judge.cache_folder}\n")
    findings = {"kernel_cache": kernel_cache(), "self_test": self_test()}
    if judge.model:
        from cineeval.checkup.judges import check_judges

        findings |= asyncio.run(check_judges(judge))
    failed = {name for name, finding in findings.items() if finding.status == "failed"}

    if as_json:
        checks = {name: asdict(finding) for name, finding in findings.items()}
        facts = {"versions": installed, "cores": cores, "reply_cache": str(judge.cache_folder)}
        print_json({"format": FORMAT, "ok": not failed, **facts, "checks": checks})
    else:
        for name, finding in findings.items():
            echo(f"{finding.status:<8} {name.replace('_', ' ')}: {finding.detail}")
        if not judge.model:
            echo("\nNo judge is named (--model), so videos are measured and given rule scores only.")
    if failed:
        raise SystemExit(EXIT_INCOMPLETE if failed <= {"judge", "audio_judge"} else EXIT_SHORT)
