import unittest

from prices import discounted


class Prices(unittest.TestCase):
    def test_a_quarter_off(self):
        assert discounted(80, 25) == 60
