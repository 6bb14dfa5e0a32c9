"""Makes every weight that ships. It is not part of the wheel."""
