from typing import Any
Part = Any
def split_requests(*args: Any) -> list[Any]:
    return []
