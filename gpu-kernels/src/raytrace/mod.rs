//! A ray tracer whose first reflections scatter into 16×16 child rays.
