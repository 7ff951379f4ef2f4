"""Everything that outlives a process, in one database: SQLite by default, PostgreSQL by URL."""

from verus_agent.store.accounts import Accounts
from verus_agent.store.history import History, Thread
from verus_agent.store.names import check_kb_name
from verus_agent.store.store import Store

__all__ = ["Accounts", "History", "Store", "Thread", "check_kb_name"]
