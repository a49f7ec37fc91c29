# What `pip install` puts beside the Python files: the library, under one name on every system.

install(FILES $<TARGET_FILE:faultline> DESTINATION faultline RENAME libfaultline.so
  COMPONENT python)
