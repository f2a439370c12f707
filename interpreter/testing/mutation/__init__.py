"""Tests the tests: changes the rules in small ways, and finds the changes that no test notices."""
