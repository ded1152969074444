package edit

// FromFile reports whether the buffer began as a manifest, not as a live object.
func (s *Session) FromFile() bool { return s.held != nil && s.held.FromFile }
