package merge

// Graft returns reduced, which is full less some ignored fields, with those fields at their live
// values wherever leaving them out of a server-side apply would remove them.
func Graft(full, reduced, live map[string]any, o Owners) map[string]any {
	out := make(map[string]any, len(full))
	for name, value := range reduced {
		out[name] = graftValue(full[name], value, live[name], o.Field(name))
	}
	for name := range full {
		if _, wanted := reduced[name]; !wanted {
			if value, ok := ours(live[name], o.Field(name)); ok {
				out[name] = value
			}
		}
	}
	return out
}

func graftValue(full, reduced, live any, o Owners) any {
	switch reduced := reduced.(type) {
	case map[string]any:
		full, _ := full.(map[string]any)
		live, _ := live.(map[string]any)
		return Graft(full, reduced, live, o)
	case []any:
		full, _ := full.([]any)
		live, _ := live.([]any)
		return graftList(full, reduced, live, o)
	default:
		return reduced
	}
}

func graftList(full, reduced, live []any, o Owners) []any {
	keys, o := o.list()
	if keys == nil && len(full) != len(reduced) {
		// With no keys and no common positions, the entries cannot be paired.
		return reduced
	}
	out := make([]any, 0, len(full))
	inReduced, inLive := pair(keys, full, reduced), pair(keys, full, live)
	for i, entry := range full {
		switch r, l := inReduced[i], inLive[i]; {
		case r >= 0 && l >= 0:
			out = append(out, graftValue(entry, reduced[r], live[l], o.step(keyOf(keys, live[l], l))))
		case r >= 0:
			out = append(out, reduced[r])
		case l >= 0:
			if value, ok := oursInList(keys, live[l], o); ok {
				out = append(out, value)
			}
		}
	}
	return out
}

// ours returns the part of a live value that the agent owns, or that lies within an atomic value.
func ours(live any, o Owners) (any, bool) {
	if live == nil || !o.InAtomic && !o.has(Agent) {
		return nil, false
	}
	if o.whole() {
		return live, true
	}
	switch live := live.(type) {
	case map[string]any:
		return Graft(live, nil, live, o), true
	case []any:
		keys, _ := o.list()
		if keys == nil {
			return live, true
		}
		out := []any{}
		for _, entry := range live {
			if value, ok := oursInList(keys, entry, o); ok {
				out = append(out, value)
			}
		}
		return out, true
	default:
		return live, true
	}
}

func oursInList(keys []string, live any, o Owners) (any, bool) {
	fields, _ := live.(map[string]any)
	owners := o.step(keyOf(keys, live, 0))
	if keys == nil || !owners.has(Agent) {
		return nil, false
	}
	key := map[string]any{}
	for _, name := range keys {
		if value, ok := fields[name]; ok {
			key[name] = value
		}
	}
	return Graft(fields, key, fields, owners), true
}
