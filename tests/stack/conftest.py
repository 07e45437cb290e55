import pytest

from tests.support.checkout import copy_of_checkout


@pytest.fixture
def checkout():
    with copy_of_checkout() as folder:
        yield folder
