"""A marker at the desk, who sends it what the screen would."""

import secrets

from retro_course.marks.by_hand.desk import Desk


class Marker:
    def __init__(self, course, lesson="plain"):
        self.desk = Desk(course, lesson)
        self.name = secrets.token_hex(4)
        self.names = False
        self.screen = {}
        self.exhibits = {}
        self.ask("open")

    def ask(self, action, **more):
        place = {key: self.screen[key] for key in ("pile", "at", "seen") if key in self.screen}
        reply = self.desk.handle({"marker": self.name, "names": self.names, "action": action, **place, **more})
        self.problem = reply.get("problem", "")
        if "pile" in reply:
            self.screen = reply
            self.exhibits = reply.get("exhibits", self.exhibits)
        return self.screen

    def press(self, keys):
        for key in keys:
            self.ask("press", key=key)
        return self.screen

    def go_to(self, student, pile="plain/why"):
        """By stepping through the pile with the names shown."""
        self.names = True
        self.ask("go", pile=pile, at=None)
        self.ask("step", by=-10_000)
        for _ in range(next(each["size"] for each in self.screen["piles"] if each["name"] == pile)):
            if self.screen["who"] == student:
                return self
            self.ask("step", by=1)
        raise AssertionError(f"{student} is not in {pile}")

    def item(self, key):
        return next(item for item in self.screen["items"] if item["key"] == key)

    def left(self):
        return [pile["left"] for pile in self.screen["piles"]]
