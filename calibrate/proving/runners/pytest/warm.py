"""When a run may be a fork of a pytest that has started already. In any doubt it may not."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from calibrate.checkout.prepare import project_command
from calibrate.proving.checkout_pool import CheckoutPool, Files, ReadyCheckout
from calibrate.system.fork_server import ForkServer, ServerLost
from calibrate.system.process import Finished


class WarmStarts:
    """A server for each checkout, so that its forks have the folder, variables and tag of a cold start."""

    def __init__(self) -> None:
        # On macOS, system libraries may not be used after a fork.
        self._possible = sys.platform == "linux"
        self._servers: dict[Path, tuple[object, ForkServer]] = {}

    def run(
        self,
        pool: CheckoutPool,
        checkout: ReadyCheckout,
        files: Files,
        argv: Sequence[str],
        env: Mapping[str, str],
        timeout: float | None,
    ) -> Finished | None:
        """None when the run must start cold. After `ServerLost`, all must."""
        if not self._possible or checkout.setup is not None:  # A set-up may install anything.
            return None
        server = self._server(pool, checkout, argv, {**checkout.env, **env}, may_start=not files)
        if server is None:
            return None
        options = checkout.proof.options
        try:
            finished = server.run(timeout or options.witness_timeout, options.witness_memory)
        except ServerLost:
            self._possible = False
            server.close()
            raise
        # Time limits are made from this, and must fit a cold start too.
        return replace(finished, seconds=finished.seconds + server.start_seconds)

    def _server(
        self,
        pool: CheckoutPool,
        checkout: ReadyCheckout,
        argv: Sequence[str],
        env: Mapping[str, str],
        may_start: bool,
    ) -> ForkServer | None:
        """One starts only on the original, so that it can hold no trace of a mutant."""
        root, state = checkout.root, (pool.change.commit.id, env)
        for place, (started_in, server) in list(self._servers.items()):
            outdated = started_in != state if place == root else not place.exists()
            if outdated and self._servers.pop(place, None) is not None:  # Another thread may be first.
                server.close()
        if root not in self._servers and may_start:
            command = project_command(tuple(argv), checkout.proof.preparation.repo, root)
            try:
                server = pool.enter_context(ForkServer(command, root, env, checkout.scratch.tag))
                self._servers[root] = state, server
            except ServerLost:
                self._possible = False
        return self._servers[root][1] if root in self._servers else None
