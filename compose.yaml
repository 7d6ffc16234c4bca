# Grades in Linux, from a Mac or Windows. See docs/laptops.md.
services:
  autograder:
    build:
      context: .
      dockerfile: container/Dockerfile
    network_mode: none
    ipc: none
    init: true
    volumes:
      - .:/private/course:ro
      - ./grading:/private/course/grading
    security_opt:
      - no-new-privileges:true
    mem_limit: 4g
    pids_limit: 512
