package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// mergeCRDSpec returns the union of two CRD specs, and modifies neither. The API server prunes stored
// objects by the schema, so the result has every version, property and enum value of live.
//
// liveIsNewer selects the spec whose keywords take precedence where both have one. It decides nothing
// else, because a schema can change without its version annotation.
func mergeCRDSpec(live, desired map[string]any, liveIsNewer bool) map[string]any {
	live, desired = runtime.DeepCopyJSON(live), runtime.DeepCopyJSON(desired)
	for _, liveVersion := range getVersions(live) {
		desiredVersion := findVersion(desired, liveVersion["name"])
		if desiredVersion == nil {
			continue
		}
		liveSchema, desiredSchema := getSchema(liveVersion), getSchema(desiredVersion)
		if liveSchema != nil && desiredSchema != nil {
			schema, _ := mergeSchema(liveSchema, desiredSchema, liveIsNewer)
			liveVersion["schema"] = map[string]any{"openAPIV3Schema": schema}
			desiredVersion["schema"] = liveVersion["schema"]
		}
		if liveVersion["served"] == true {
			desiredVersion["served"] = true
		}
	}
	if liveIsNewer {
		return live
	}
	desired["conversion"] = map[string]any{"strategy": "None"} // The server's default.
	retainVersions(live, desired)
	return desired
}

// retainVersions appends to desired the versions that only live has, with live's conversion strategy.
func retainVersions(live, desired map[string]any) {
	for _, version := range getVersions(live) {
		if findVersion(desired, version["name"]) != nil {
			continue
		}
		// Storing objects in another version would prune the fields that only this version has.
		if version["storage"] == true {
			for _, other := range getVersions(desired) {
				other["storage"] = false
			}
		}
		versions, _ := desired["versions"].([]any)
		desired["versions"] = append(versions, version)
		if conversion, found := live["conversion"]; found {
			desired["conversion"] = conversion
		}
	}
}

// mergeSchema returns the union of two schema nodes, and may modify both. isExtended reports whether
// the node with lower precedence contributed to the structure of the result.
func mergeSchema(live, desired map[string]any, liveIsNewer bool) (merged map[string]any, isExtended bool) {
	if !haveSameType(live, desired) {
		return live, !liveIsNewer
	}
	merged, other := desired, live
	if liveIsNewer {
		merged, other = live, desired
	}
	mergeChild := func(mergedParent, otherParent map[string]any, key string) {
		mergedChild, inMerged := mergedParent[key].(map[string]any)
		otherChild, inOther := otherParent[key].(map[string]any)
		switch {
		case inMerged && inOther:
			liveChild, desiredChild := otherChild, mergedChild
			if liveIsNewer {
				liveChild, desiredChild = mergedChild, otherChild
			}
			child, childIsExtended := mergeSchema(liveChild, desiredChild, liveIsNewer)
			mergedParent[key], isExtended = child, isExtended || childIsExtended
		case mergedParent[key] == nil && otherParent[key] != nil:
			mergedParent[key], isExtended = otherParent[key], true
		}
	}
	for _, key := range []string{"items", "additionalProperties", "x-kubernetes-preserve-unknown-fields"} {
		mergeChild(merged, other, key)
	}
	mergedProperties, hasProperties := merged["properties"].(map[string]any)
	if otherProperties, _ := other["properties"].(map[string]any); hasProperties {
		for name := range otherProperties {
			mergeChild(mergedProperties, otherProperties, name)
		}
	} else {
		mergeChild(merged, other, "properties")
	}
	if merged["enum"] != nil && appendMissing(merged, other, "enum") {
		isExtended = true
	}
	if isExtended {
		// The retained properties can depend on their ancestors' keywords: the cost limit of a CEL rule
		// depends on maxItems, for example. "required" is excluded, since a client cannot set a property that it lacks.
		appendMissing(merged, other, "x-kubernetes-validations")
		for keyword, value := range other {
			if _, found := merged[keyword]; !found && keyword != "required" && keyword != "enum" {
				merged[keyword] = value
			}
		}
	}
	return merged, isExtended
}

// haveSameType reports whether two schema nodes can be merged. A map and a struct both have the type "object".
func haveSameType(a, b map[string]any) bool {
	return a["type"] == b["type"] &&
		(a["properties"] == nil || b["additionalProperties"] == nil) && (a["additionalProperties"] == nil || b["properties"] == nil)
}

// appendMissing appends the elements of source[key] that target[key] lacks, and reports whether there were any.
func appendMissing(target, source map[string]any, key string) (appended bool) {
	targetList, _ := target[key].([]any)
	sourceList, _ := source[key].([]any)
	for _, element := range sourceList {
		if !slices.ContainsFunc(targetList, func(other any) bool { return hash(other) == hash(element) }) {
			targetList = append(targetList, element)
			target[key], appended = targetList, true
		}
	}
	return appended
}

func getVersions(spec map[string]any) (versions []map[string]any) {
	list, _ := spec["versions"].([]any)
	for _, element := range list {
		if version, ok := element.(map[string]any); ok {
			versions = append(versions, version)
		}
	}
	return versions
}

// findVersion returns nil if spec has no version with that name.
func findVersion(spec map[string]any, name any) map[string]any {
	for _, version := range getVersions(spec) {
		if version["name"] == name {
			return version
		}
	}
	return nil
}

func getSchema(version map[string]any) map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(version, "schema", "openAPIV3Schema")
	schema, _ := field.(map[string]any)
	return schema
}
