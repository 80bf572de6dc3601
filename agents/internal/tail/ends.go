package tail

// Ends keeps the start and the end of what is written, where a command says
// what it is doing and how that went.
type Ends struct {
	// Limit is the most that Head and Tail hold together.
	Limit      int
	Head, Tail []byte
	// Cut counts the bytes that came between them.
	Cut int64
}

func (e *Ends) Write(data []byte) (int, error) {
	half, held := e.Limit/2, len(e.Head)+len(e.Tail)
	room := min(len(data), half-len(e.Head))
	e.Head = append(e.Head, data[:room]...)
	e.Tail = append(e.Tail, data[max(room, len(data)-half):]...)
	e.Tail = e.Tail[max(0, len(e.Tail)-half):]
	e.Cut += int64(held + len(data) - len(e.Head) - len(e.Tail))
	return len(data), nil
}
