version: "1.1.0"
# Their decisions and documents are made up, and would be cited as ours.
exclude: [examples, tests/fixtures, tests/outputs]
