// Package eks has the names by which the awsirsa driver, the hub and IAM know a cluster. It makes no request.
package eks

import (
	"crypto/md5"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The annotations from which a hub makes the cluster's role.
const (
	ARNAnnotation    = "agent.open-cluster-management.io/managed-cluster-arn"
	SuffixAnnotation = "agent.open-cluster-management.io/managed-cluster-iam-role-suffix"
)

// Cluster is an EKS cluster.
type Cluster struct{ Partition, Region, Account, Name string }

// ParseCluster reads an ARN.
func ParseCluster(arn string) (Cluster, error) {
	match := regexp.MustCompile(`^arn:(aws(?:-[a-z0-9]+)*):eks:([a-zA-Z0-9-]+):(\d{12}):cluster/([a-zA-Z0-9-]+)$`).FindStringSubmatch(arn)
	if match == nil {
		return Cluster{}, errors.New("must be the ARN of an EKS cluster: arn:aws:eks:REGION:ACCOUNT:cluster/NAME")
	}
	return Cluster{Partition: match[1], Region: match[2], Account: match[3], Name: match[4]}, nil
}

// RoleSuffix ends the names of the two roles between a hub and a managed cluster.
func RoleSuffix(hub, managed Cluster) string {
	// MD5 only shortens a name here. The hub computes the same.
	return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join([]string{hub.Account, hub.Name, managed.Account, managed.Name}, "#"))))
}

// PodRole is the role that the agents' pods have on a managed cluster.
func (c Cluster) PodRole(suffix string) string { return c.role("ocm-managed-cluster-" + suffix) }

// Login is how the agents sign in to this hub.
func (c Cluster) Login(suffix string) Login {
	return Login{Region: c.Region, Cluster: c.Name, Role: c.role("ocm-hub-" + suffix)}
}

func (c Cluster) role(name string) string {
	return fmt.Sprintf("arn:%s:iam::%s:role/%s", c.Partition, c.Account, name)
}

// Login is all that a token for an EKS cluster needs, beside the pod's own AWS credential.
type Login struct{ Region, Cluster, Role string }

// IsZero reports whether there is no login.
func (l Login) IsZero() bool { return l == Login{} }

// Command is where the reference implementation's pods have aws-cli. Ours never run it.
const Command = "/awscli/dist/aws"

// Args are the arguments with which Command makes a token.
func (l Login) Args() []string {
	return []string{"--region", l.Region, "eks", "get-token", "--cluster-name", l.Cluster, "--output", "json", "--role", l.Role}
}

// ParseCommand is the inverse of Args. It returns zero for any other command line.
func ParseCommand(command string, args []string) (l Login) {
	var words []string
	var output string
	flags := map[string]*string{"--region": &l.Region, "--cluster-name": &l.Cluster, "--role": &l.Role, "--role-arn": &l.Role, "--output": &output}
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		switch field := flags[name]; {
		case field != nil && joined:
			*field = value
		case field != nil && i+1 < len(args):
			i++
			*field = args[i]
		default:
			words = append(words, args[i])
		}
	}
	// The region becomes part of a host name.
	valid := regexp.MustCompile(`^[a-zA-Z0-9-]+$`).MatchString(l.Region) && l.Cluster != "" && strings.HasPrefix(l.Role, "arn:")
	if !valid || path.Base(command) != "aws" || !slices.Equal(words, []string{"eks", "get-token"}) {
		return Login{}
	}
	return l
}
