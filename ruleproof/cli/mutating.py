"""`mutate`."""

from __future__ import annotations

from typing import Annotated

import typer

from ruleproof.cli import options as shared
from ruleproof.cli.options import Format, destination
from ruleproof.driver.cache import Cache
from ruleproof.driver.tasks import Options
from ruleproof.interrupts import INTERRUPTED_STATUS
from ruleproof.project.loading.constants import parse_assignments
from ruleproof.report.terminal import Terminal

Sample = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Try only so many mutants, chosen by --seed.")
]
Timeout = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        help="The time for one claim.",
        show_default="30, and 5 times its time without a mutant",
    ),
]
Rules = Annotated[
    bool,
    typer.Option(
        "--rules", help="Change all the rules: the spec and the tables too, and those that no claim reaches."
    ),
]
Quick = Annotated[
    bool, typer.Option("--quick", help="Only run inputs, and no solver. What they miss is undecided.")
]


def mutate(
    targets: shared.Targets = None,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
    timeout: Timeout = None,
    jobs: shared.Jobs = None,
    seed: shared.Seed = 0,
    no_cache: shared.NoCache = False,
    full: shared.Full = False,
    sample: Sample = None,
    rules: Rules = False,
    quick: Quick = False,
) -> None:
    """Change the code in small ways, and list the changes that no contract or theorem notices."""
    from ruleproof.mutation.campaign import Campaign
    from ruleproof.mutation.classifying import Settings
    from ruleproof.report.mutants import closing_lines, findings_json, outcome_lines

    limit = shared.seconds(timeout)
    options = Options(seed=seed, is_full=full, resources=shared.resources(jobs, None)).with_timeout(limit)
    overrides, cache = parse_assignments(constants or ()), None if no_cache else Cache()
    with destination(output) as stream:
        with Terminal(stream if form is Format.TEXT else None) as terminal:
            campaign = Campaign(
                options,
                Settings(limit, seed, quick),
                rules,
                sample,
                cache,
                lambda each: terminal.show(outcome_lines(each, with_entry=rules)),
                terminal.working,
            )
            findings = campaign.run(targets or (), overrides)
            terminal.show(closing_lines(findings))
        if form is Format.JSON:
            print(findings_json(findings), file=stream)
    raise typer.Exit(INTERRUPTED_STATUS if findings.is_interrupted else int(findings.standing))
