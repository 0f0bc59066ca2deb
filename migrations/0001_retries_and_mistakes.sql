ALTER TABLE `observations` ADD `executed` integer;--> statement-breakpoint
ALTER TABLE `observations` ADD `retry_of` integer;--> statement-breakpoint
ALTER TABLE `observations` ADD `retry_gap_ms` integer;--> statement-breakpoint
ALTER TABLE `observations` ADD `mistakes` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `observations` ADD `markers` text DEFAULT '[]' NOT NULL;