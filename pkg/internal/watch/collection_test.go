package watch

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiwatch "k8s.io/apimachinery/pkg/watch"

	"example.com/klusterlet/pkg/internal/task"
)

const objectCount = 5

// compactingServer compacts its history whenever a list is continued, so each consistent continue token has expired.
type compactingServer struct {
	// offersToken puts a token for an inconsistent continuation into each 410 response.
	offersToken bool
	version     int
	// maxPageLength is the largest number of objects in one response.
	maxPageLength int
	// objectLatency is the transfer time of each listed object.
	objectLatency time.Duration
	// keepsWatchHistory lets a watch start at a compacted version, as a watch cache may.
	keepsWatchHistory bool
}

func (s *compactingServer) List(ctx context.Context, o metav1.ListOptions) (*corev1.ConfigMapList, error) {
	if index, isConsistent := strings.CutPrefix(o.Continue, "consistent-"); isConsistent {
		s.version++
		err := apierrors.NewResourceExpired("the continue token is too old")
		if s.offersToken {
			err.ErrStatus.Continue = index
		}
		return nil, err
	}
	list := &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(s.version)}}
	for index, _ := strconv.Atoi(o.Continue); index < objectCount; index++ {
		if o.Limit > 0 && int64(len(list.Items)) == o.Limit {
			list.Continue = fmt.Sprint("consistent-", index)
			break
		}
		list.Items = append(list.Items, *configMap(strconv.Itoa(index), 1, ""))
	}
	if !task.Wait(ctx, time.Duration(len(list.Items))*s.objectLatency, nil) {
		return nil, ctx.Err()
	}
	s.maxPageLength = max(s.maxPageLength, len(list.Items))
	return list, nil
}

func (s *compactingServer) Watch(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
	watcher := apiwatch.NewRaceFreeFake()
	context.AfterFunc(ctx, watcher.Stop)
	if !s.keepsWatchHistory && Older(o.ResourceVersion, strconv.Itoa(s.version)) {
		watcher.Error(&apierrors.NewResourceExpired("the resource version is too old").ErrStatus)
	}
	return watcher, nil
}

func TestListEndsDespiteExpiredContinueTokens(t *testing.T) {
	for offersToken, expectedPageLength := range map[bool]int{true: 2, false: objectCount} {
		s := &compactingServer{offersToken: offersToken, version: 10}
		objects := Select(s, Selector{})
		objects.PageSize = 2
		var names string
		version, err := objects.Each(t.Context(), func(object metav1.Object) { names += object.GetName() })
		expect(t, err, nil)
		expect(t, names, "01234")
		// A watch from any later version would miss changes to the objects of the first page.
		expect(t, version, "10")
		expect(t, s.maxPageLength, expectedPageLength)
	}
}

func TestCacheBecomesCurrentDespiteExpiredContinueTokens(t *testing.T) {
	for _, offersToken := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			// A page takes less than task.RequestTimeout, and an unpaged list takes more.
			objects := Select(&compactingServer{offersToken: offersToken, version: 10, objectLatency: 10 * time.Second}, Selector{})
			objects.PageSize = 2
			c := NewCache(objects, Whole[*corev1.ConfigMap], Options[*corev1.ConfigMap]{})
			go c.Run(t.Context())
			time.Sleep(5 * time.Minute)
			synctest.Wait()
			expect(t, c.Status(), Status{Synced: true, Current: true})
			expect(t, len(c.entries), objectCount)
		})
	}
}

func TestListsStayPagedWhenTheWatchSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &compactingServer{offersToken: true, version: 10, keepsWatchHistory: true}
		objects := Select(s, Selector{})
		objects.PageSize = 2
		c := NewCache(objects, Whole[*corev1.ConfigMap], Options[*corev1.ConfigMap]{})
		go c.Run(t.Context())
		synctest.Wait()
		firstVersion := s.version
		c.Refresh()
		synctest.Wait()
		expect(t, s.version > firstVersion, true)
		expect(t, s.maxPageLength, 2)
	})
}
