(ns calva-bd.nbb
  "nbb's server takes no printer but its own, which binds the print limits. So it is told to print nothing of a value,
  and a second form gives our text for it."
  (:require [calva-bd.history :as history]
            [calva-bd.print :as print]
            [nbb.core :as nbb]))

;; Even to print nothing of a sequence, the server takes its first item. This does so before the limits are bound.
(add-watch #'*1 ::first-item (fn [_ _ _ value] (when (seq? value) (seq value))))

(defn last-result [limits]
  (let [before (history/current)
        printed #(history/printed-as (print/limited % (assoc limits :note? true)) before)]
    (if (instance? js/Promise *1)
      (.then *1 printed)
      (printed *1))))

(defn load-text
  "A promise of the last form's value, printed. The server's own way would change everyone's *1 and namespace."
  [{:keys [text ns file limits]}]
  (-> (binding [*ns* (the-ns (symbol ns)), nbb/*file* file] (nbb/load-string text))
      (.then #(print/limited % (assoc limits :note? true)))))
