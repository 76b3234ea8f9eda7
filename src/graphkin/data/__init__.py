"""The data types that pass from stage to stage. They read no file and run no statistics."""
