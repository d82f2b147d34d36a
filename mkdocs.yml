site_name: mlexp
# So that the built pages also work from disk.
use_directory_urls: false
theme: {name: readthedocs, highlightjs: false}
validation: {anchors: warn, omitted_files: warn}
not_in_nav: methods/*.md
nav:
  - index.md
  - Guides:
      - first-study.md
      - leaderboard.md
      - own-data.md
      - many-labels.md
      - imperfect-labels.md
  - Reference:
      - commands.md
      - config.md
      - data.md
      - columns.md
      - methods.md
      - auto.md
      - own-code.md
      - metrics.md
      - statistics.md
      - reports.md
      - results.md
      - models.md
      - python.md
      - long-runs.md
      - mulan-and-meka.md
  - About:
      - papers.md
      - benchmarks.md
      - architecture.md
