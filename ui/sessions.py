"""A browser tab's models, which outlive a reload or a lost connection.

A session is found by a secret token. Only this server makes one, and the browser keeps it in the tab's own storage,
so it is in no address or cookie, and no other site or visitor can present it.
"""

import base64
import secrets
import threading
from functools import partial
from typing import Any

from solara.server.kernel_context import without_context

from ..analysis.files.errors import AmbiguousTableError, Reading
from ..analysis.files.opening import open_upload
from ..model import SmartcabError
from . import opening
from .city_tab import CityTab
from .questions import Option, Reply
from .tab import Tab
from .taxi_tab import TaxiTab
from .user_code import describe_error, time_limit

KEEP_SECONDS = 30 * 60  # after its page has gone
MOST_ABANDONED = 40  # a class that reloads all at once

TABS: dict[str, type[Tab]] = {"city": CityTab, "taxi": TaxiTab}
LOST = "The server no longer has this tab's work: it was restarted, or the tab was away too long. This is a new run."


class Session:
    """The city's tab and the taxi's, each made when it is first shown."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self.page: object = None  # the latest to present the token
        self._opening = opening.current
        self._tabs: dict[str, Tab] = {}
        self._lock = threading.Lock()  # after a reload, the old page's last request may still be running

    def greeting(self, presented: object) -> Reply:
        """The first reply to a page that presented this token, or none."""
        lost = presented not in (None, self.token)
        return {"token": self.token, "tab": self._opening.tab, "lost": LOST if lost else None}

    def answer(self, page: object, tab: str, command: str, arguments: dict[str, Any]) -> Reply:
        """Whatever goes wrong is put into words."""
        with self._lock:
            try:
                if page is not self.page:
                    raise SmartcabError("This work is now open in another tab. Reload to bring it back here.")
                with time_limit(self._opening.settings):
                    if command == "upload":
                        return self._upload(tab, arguments["name"], base64.b64decode(arguments["content"]))
                    return self._tab(tab).answer(command, arguments)
            except (Exception, SystemExit) as error:
                return {"error": describe_error(error)}

    def release(self) -> None:
        """Free the models."""
        with self._lock:
            while self._tabs:
                self._tabs.popitem()[1].release()

    def _tab(self, name: str) -> Tab:
        if name not in self._tabs:
            self._tabs[name] = TABS[name](self._opening.of_tab(name))
        return self._tabs[name]

    def _upload(self, tab: str, name: str, content: bytes, reading: Reading | None = None) -> Reply:
        rules, features = (reading.rules, reading.features) if reading else (None, None)
        try:
            saved = open_upload(name, content, rules, features)
        except AmbiguousTableError as doubt:
            options = [
                Option(
                    f"{', '.join(choice.features)}; {choice.rules} rules",
                    partial(self._upload, tab, name, content, choice),
                    f"Safe in {choice.safe_states} states, optimal in {choice.optimal_states}.",
                )
                for choice in doubt.choices
            ]
            return self._tab(tab).ask(doubt.question, options)
        home = opening.tab_for(saved)
        return self._tab(home).open_saved(saved) | {"tab": home}


_sessions: dict[str, Session] = {}
_abandoned: dict[Session, threading.Timer] = {}  # the oldest first
_LOCK = threading.Lock()


def join(token: object, page: object) -> Session:
    """The session that has this token, or else a new one with a token of its own."""
    with _LOCK:
        session = _sessions.get(str(token)) or Session()
        _sessions[session.token], session.page = session, page
        if timer := _abandoned.pop(session, None):
            timer.cancel()
        return session


def leave(session: Session, page: object) -> None:
    """Free the session in a while, unless a page comes back for it."""
    with _LOCK, without_context():  # or Solara would tie the timer's thread to the page that is closing
        if session.page is not page:
            return
        session.page = None
        timer = _abandoned[session] = threading.Timer(KEEP_SECONDS, _free, [session])
        timer.daemon = True
        timer.start()
        surplus = list(_abandoned)[:-MOST_ABANDONED]
    for oldest in surplus:
        _free(oldest)


def _free(session: Session) -> None:
    with _LOCK:
        if session not in _abandoned:
            return
        _abandoned.pop(session).cancel()
        del _sessions[session.token]
    session.release()
