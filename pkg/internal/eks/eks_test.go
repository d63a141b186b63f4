package eks

import (
	"strings"
	"testing"
)

func TestRoles(t *testing.T) {
	hub, errHub := ParseCluster("arn:aws-cn:eks:cn-north-1:123456789012:cluster/hub-cluster1")
	managed, errManaged := ParseCluster("arn:aws-cn:eks:cn-northwest-1:123456789012:cluster/managed-cluster1")
	if errHub != nil || errManaged != nil {
		t.Fatal(errHub, errManaged)
	}
	const suffix = "7f8141296c75f2871e3d030f85c35692"
	login := hub.Login(RoleSuffix(hub, managed))
	if want := (Login{"cn-north-1", "hub-cluster1", "arn:aws-cn:iam::123456789012:role/ocm-hub-" + suffix}); login != want {
		t.Errorf("got %+v", login)
	}
	if got := managed.PodRole(suffix); got != "arn:aws-cn:iam::123456789012:role/ocm-managed-cluster-"+suffix {
		t.Errorf("got %s", got)
	}
	if got := ParseCommand(Command, login.Args()); got != login {
		t.Errorf("read back %+v", got)
	}
}

func TestOtherCommandsAreNoLogin(t *testing.T) {
	for _, line := range []string{
		"sh --region a eks get-token --cluster-name b --role arn:c",
		"aws --region a s3 ls --cluster-name b --role arn:c",
		"aws --region a eks get-token --cluster-name b",
		"aws --region a eks get-token --cluster-name b --role",
		"aws --region a.test/ eks get-token --cluster-name b --role arn:c",
		"aws --region a eks get-token --cluster-name b --role arn:c --profile d",
	} {
		words := strings.Fields(line)
		if got := ParseCommand(words[0], words[1:]); got != (Login{}) {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}
