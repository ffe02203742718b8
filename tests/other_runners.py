"""Runners that treat the jobs as Hadoop may: through mrjob's own machinery, and out of order with repeats."""

import io
import json
import random
import tempfile

from mrlab.runners.context import Context
from mrlab.runners.local import LocalContext, Shuffle
from mrlab.runners.store import FolderStore


class InlineContext(Context):
    """mrjob's stock inline runner: every block is encoded, sorted as text, and decoded."""

    slots, task_memory = 2, 2**26

    def __init__(self, options):
        super().__init__(options)
        self._folder = tempfile.TemporaryDirectory()
        self.store = FolderStore(self._folder.name)

    def execute(self, job, name, inputs, plan):
        self.publish_settings(name, plan)
        instance = job(["-r", "inline", "--no-conf", "--work", self._folder.name, "--name", name, "-"])
        instance.sandbox(stdin=io.BytesIO("".join(f"{json.dumps(value)}\n" for value in inputs).encode()))
        with instance.make_runner() as runner:
            runner.run()
            return [value for _, value in instance.parse_output(runner.cat_output())]

    def close(self):
        self._folder.cleanup()


class DisorderlyContext(LocalContext):
    """Tasks run in a random order, and each runs twice; the shuffle keeps one attempt, and side files get both."""

    def run_tasks(self, tasks, cost, phase):
        tasks = random.Random(len(tasks) + len(self.steps)).sample(tasks, len(tasks))
        send, drop = Shuffle.send, self.store.drop
        try:
            Shuffle.send, self.store.drop = lambda _, records: list(records), lambda _: None
            for task in tasks:
                task()
        finally:
            Shuffle.send, self.store.drop = send, drop
        return [value for task in tasks for value in task()]
