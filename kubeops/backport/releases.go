package backport

import "context"

func (s *sources) addReleases(ctx context.Context, r Request, hotfixes []hotfix) {}
