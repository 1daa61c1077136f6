version: "1.1.0"
root: true
