package agent

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/agent/internal/connection"
	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/names"
)

// driverOptions are the flags that say how to authenticate to the hub.
type driverOptions struct {
	name                       string
	hubARN, managedARN, suffix string
	grpcBootstrap              string
}

func (o *driverOptions) addFlags(fs *pflag.FlagSet) {
	fs.StringVar(&o.name, "registration-auth", operatorv1.CSRAuthType, "How to authenticate to the hub: csr, awsirsa or grpc.")
	fs.StringVar(&o.hubARN, "hub-cluster-arn", "", "With awsirsa, the ARN of the hub's EKS cluster.")
	fs.StringVar(&o.managedARN, "managed-cluster-arn", "", "With awsirsa, the ARN of this EKS cluster.")
	fs.StringVar(&o.suffix, "managed-cluster-role-suffix", "", "With awsirsa, the end of the roles' names. Default: derived from the two ARNs.")
	fs.StringVar(&o.grpcBootstrap, "grpc-bootstrap-config", "", "With grpc, the bootstrap config.yaml as a file, for when there is no bootstrap secret.")
	fs.String("grpc-config", "", "Accepted for compatibility, and unused.")
}

// complete edits a Config that has its bootstrap locations. Any unknown name means csr, as in the reference implementation.
func (o *driverOptions) complete(c *connection.Config) error {
	switch o.name {
	case operatorv1.GRPCAuthType:
		for i, location := range c.Bootstrap {
			c.Bootstrap[i].GRPCFile = filepath.Join(filepath.Dir(location.File), names.KeyGRPCConfig)
		}
		if len(c.Bootstrap) == 1 {
			c.Bootstrap[0].GRPCFile = cmp.Or(o.grpcBootstrap, c.Bootstrap[0].GRPCFile)
		}
	case operatorv1.AwsIrsaAuthType:
		hub, errHub := parseARN("hub-cluster-arn", o.hubARN)
		managed, errManaged := parseARN("managed-cluster-arn", o.managedARN)
		suffix := cmp.Or(o.suffix, eks.RoleSuffix(hub, managed))
		c.Login, c.Status.Own.Required = hub.Login(suffix), map[string]string{eks.ARNAnnotation: o.managedARN, eks.SuffixAnnotation: suffix}
		return errors.Join(errHub, errManaged)
	}
	return nil
}

func parseARN(flag, arn string) (eks.Cluster, error) {
	cluster, err := eks.ParseCluster(arn)
	if err != nil {
		return cluster, fmt.Errorf("--%s %q %w", flag, arn, err)
	}
	return cluster, nil
}
