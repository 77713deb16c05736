import pytest

pytest.register_assert_rewrite(f"{__name__}.expected", f"{__name__}.walker")
