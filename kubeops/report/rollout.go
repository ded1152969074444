package report

// Rollout is how an object fares, as the report gives it.
type Rollout struct {
	State RolloutState `json:"state"`
	// Reason is one word, and is absent while nothing is wrong.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message"`
	// By is the field manager that reverted the change, if that is known.
	By string `json:"by,omitempty"`
	// Undone is set if the push was undone because it failed.
	Undone bool `json:"undone"`
}

// RolloutState is the verdict on an object.
type RolloutState string

// The states.
const (
	Healthy     RolloutState = "healthy"
	Progressing RolloutState = "progressing"
	Unhealthy   RolloutState = "failed"
	// Reverted means that the changed fields no longer hold what was pushed.
	Reverted RolloutState = "reverted"
)
