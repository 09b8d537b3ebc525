name: lemmas

on: [push, pull_request]

permissions:
  contents: read

env:
  # Set this to the repository that you install lemmacheck from, and pin a commit. A path works too.
  LEMMACHECK: git+https://example.invalid/lemmacheck.git@COMMIT

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "$LEMMACHECK"
      - name: Test
        run: pytest
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          lemmacheck run tests/test_lemmas.py || test $? -eq 1
          lemmacheck report lemmacheck-report --to markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: lemmacheck
          path: |
            lemmacheck-report
            lemmacheck-counterexamples
