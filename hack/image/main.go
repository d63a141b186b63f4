// Command image packs the in-cluster binary as an image archive, without a container engine. The
// Dockerfile runs it with -rootfs, so that both images hold the same files.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	binary := flag.String("binary", "", "the static Linux `binary` of cmd/klusterlet")
	reference := flag.String("image", "", "the image's `name`, with its tag")
	archive := flag.String("archive", "", "write an image archive to this `file`")
	rootfs := flag.String("rootfs", "", "write the image's files into this `folder` instead")
	flag.Parse()
	if err := run(*binary, *reference, *archive, *rootfs); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(binary, reference, archive, rootfs string) error {
	if binary == "" || (archive == "") == (rootfs == "") {
		return errors.New("give -binary, and either -archive or -rootfs")
	}
	arch, err := architecture(binary)
	if err != nil {
		return err
	}
	files, err := contents(binary, ".")
	if err != nil {
		return err
	}
	if rootfs != "" {
		return writeFolder(rootfs, files)
	}
	return writeArchive(archive, reference, arch, files)
}
