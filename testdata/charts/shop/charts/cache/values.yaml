memory: 64
